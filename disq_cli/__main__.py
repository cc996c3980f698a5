"""`python -m disq_cli` is the `disq` command."""

from disq_cli.main import main

raise SystemExit(main())
