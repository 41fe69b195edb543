"""The first stage: users' files and tables in, batches of (article, topic, score) out."""
