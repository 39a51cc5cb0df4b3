"""The data and the queries of db-benchmark and TPC-H, and the libraries that run them."""
