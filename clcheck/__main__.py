import sys

from clcheck.cli import main

sys.exit(main())
