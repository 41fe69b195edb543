-- One source's labelsets from every shard, with the run's topic numbers.
create or replace table labelsets (topics uinteger [], articles bigint, scumble double)
