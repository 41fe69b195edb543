-- Like csv.sql, for a file whose header shows DuckDB the delimiter.
select *
from read_csv(
    $file, all_varchar = true, header = false, skip = 0, quote = $quote, escape = $quote,
    comment = '', compression = 'none', hive_partitioning = false, buffer_size = 8000000
)
