import sys

from chipgate_cli.main import main

sys.exit(main())
