"""From one shard to its stored state."""
