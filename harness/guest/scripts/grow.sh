#!/bin/sh
# Usage: grow.sh GIB
# Grows the root file system until so much is free, as far as the disk allows.
set -eu
python3 -I - "$1" <<'END'
import fcntl, os, struct, sys
EXT4_IOC_RESIZE_FS = 0x40086610
now = os.statvfs('/')
lacking = (int(sys.argv[1]) << 30) // now.f_frsize - now.f_bavail
disk = int(open('/sys/block/vda/size').read()) * 512 // now.f_frsize
wanted = min(disk, now.f_blocks + lacking + (1 << 30) // now.f_frsize)
if lacking > 0 and wanted - now.f_blocks > wanted // 16:
    fcntl.ioctl(os.open('/', os.O_RDONLY), EXT4_IOC_RESIZE_FS, struct.pack('Q', wanted))
END
