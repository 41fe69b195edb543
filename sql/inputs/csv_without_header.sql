-- Like csv.sql, for a file that must have these $columns.
select *
from read_csv(
    $file, columns = $columns, header = false, skip = 0, quote = $quote, escape = $quote,
    delim = $delimiter, comment = '', compression = 'none', hive_partitioning = false,
    buffer_size = 8000000
)
