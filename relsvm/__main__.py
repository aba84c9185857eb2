import sys

from relsvm.cli import main

if __name__ == "__main__":
    sys.exit(main())
