"""From a shard's lineups to its stored states."""
