"""What every stage stands on: storage, the cache, the memory budget and the workers."""
