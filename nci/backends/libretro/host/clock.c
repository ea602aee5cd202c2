#include "backends/libretro/host/clock.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define YEAR_2000 INT64_C(946684800)
#define MILLION 1000000

static _Atomic int64_t microseconds; /* 0 while the real time counts, as in the keeper */

void clock_set(double seconds)
{
    microseconds = YEAR_2000 * MILLION + (int64_t)(seconds * MILLION);
}

static struct timeval now(void)
{
    int64_t set = microseconds;
    if (set)
        return (struct timeval){(time_t)(set / MILLION), (suseconds_t)(set % MILLION)};
    struct timespec real;
    clock_gettime(CLOCK_REALTIME, &real);
    return (struct timeval){real.tv_sec, real.tv_nsec / 1000};
}

/* A program's own definitions take the place of the C library's, for the libraries that it loads
 * too. */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
time_t time(time_t *result)
{
    time_t seconds = now().tv_sec;
    if (result)
        *result = seconds;
    return seconds;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int gettimeofday(struct timeval *restrict result, void *restrict zone)
{
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    *result = now();
    return 0;
}
