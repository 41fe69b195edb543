-- Every cell of a CSV or TSV file as text, the header too. Only the delimiter is left to DuckDB.
select *
from read_csv(
    $file, all_varchar = true, header = false, skip = 0, quote = $quote, escape = $quote,
    comment = '', compression = 'none', hive_partitioning = false, buffer_size = 8000000
)
