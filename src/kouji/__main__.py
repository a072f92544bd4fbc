import sys

from kouji.cli import main

sys.exit(main())
