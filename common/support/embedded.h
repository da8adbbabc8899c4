#pragma once

/* A file that the build has compiled in. Tables of them end with a null name. */
struct embedded_file {
    const char *name;
    const char *text;
};
