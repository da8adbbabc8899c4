#!/bin/sh
printf '#!/bin/sh\necho from a %s\n' "$WORD" >/usr/local/bin/greet
chmod 755 /usr/local/bin/greet
