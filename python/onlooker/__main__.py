"""`python -m onlooker` is the `onlooker` command."""

import sys

from _onlooker import main

sys.exit(main())
