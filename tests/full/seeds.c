/* Launchers and profiles that are drawn from seeds, 25 to a run. */
#include "tests/support/launchers.h"
#include "tests/support/openings.h"

#define COMPOSITIONS(name, first)                                                                  \
    Test(compositions, name##_get_no_wrong_verdict)                                                \
    {                                                                                              \
        expect_seeds_right(first, 25);                                                             \
    }
#define OPENINGS(name, first)                                                                      \
    Test(openings, name##_are_named_by_the_sweep)                                                  \
    {                                                                                              \
        expect_openings_named(first, 25);                                                          \
    }

COMPOSITIONS(from_001, 1)
COMPOSITIONS(from_026, 26)
COMPOSITIONS(from_051, 51)
COMPOSITIONS(from_076, 76)
COMPOSITIONS(from_101, 101)
COMPOSITIONS(from_126, 126)
COMPOSITIONS(from_151, 151)
COMPOSITIONS(from_176, 176)

OPENINGS(from_001, 1)
OPENINGS(from_026, 26)
OPENINGS(from_051, 51)
OPENINGS(from_076, 76)
OPENINGS(from_101, 101)
OPENINGS(from_126, 126)
OPENINGS(from_151, 151)
OPENINGS(from_176, 176)
OPENINGS(from_201, 201)
OPENINGS(from_226, 226)
OPENINGS(from_251, 251)
OPENINGS(from_276, 276)
