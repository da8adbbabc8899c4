#include "payloads/brief.h"

#include "common/support/text.h"

#include <criterion/criterion.h>

Test(refusals, only_a_policys_answer_is_one)
{
    const int refusals[] = {EACCES, EPERM, EROFS, ENOSYS, ENETUNREACH, ECONNREFUSED};
    const int faults[] = {EIO, EINTR, EINVAL, EBADF, EBUSY, EPROTO, ETIMEDOUT, ENOSPC, 4095};
    for (size_t i = 0; i < COUNT(refusals); i++)
        cr_expect_eq(outcome_of(refusals[i]), OUTCOME_REFUSED, "%s", strerror(refusals[i]));
    for (size_t i = 0; i < COUNT(faults); i++)
        cr_expect_eq(outcome_of(faults[i]), OUTCOME_BROKEN, "%s", strerror(faults[i]));
}
