-- Several folders' lists of topics, or of slice values, as one.
select distinct * from names
order by all
