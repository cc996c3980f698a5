"""Tables, migrations and queries. A query runs in the transaction of its caller."""
