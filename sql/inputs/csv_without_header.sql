-- Like csv.sql. No header shows the delimiter, so DuckDB takes the one that gives these $columns.
select *
from read_csv(
    $file, columns = $columns, header = false, skip = 0, quote = $quote, escape = $quote,
    comment = '', compression = 'none', hive_partitioning = false, buffer_size = 8000000
)
