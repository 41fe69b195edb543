-- Every cell of a CSV or TSV file as text, the header too.
select *
from read_csv(
    $file, all_varchar = true, header = false, skip = 0, quote = $quote, escape = $quote,
    delim = $delimiter, comment = '', compression = 'none', hive_partitioning = false,
    buffer_size = 8000000
)
