"""From files to shards that hold whole articles."""
