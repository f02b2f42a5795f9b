#include "core/openmp.h"

#ifdef _OPENMP
#include <omp.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <unistd.h>

/* libgomp hangs in a forked child if anyone in the parent used it, so note the process at load. */
static pid_t loading_process;

__attribute__((constructor)) static void note_loading_process(void) { loading_process = getpid(); }

int32_t wp_openmp_threads(void) { return omp_get_max_threads(); }

/* Each thread starts on a queue of consecutive tasks, and then helps with the others from their
 * backs. Neighbouring tasks so share a cache, as do repeated calls, and yet no thread waits long
 * for a slower one. */
enum { MOST_QUEUES = 16 };

bool wp_openmp_try(int32_t threads, warp_task task, void *work, int64_t count) {
    if (getpid() != loading_process || omp_get_level() > 0)
        return false;
    const int32_t queue_count = threads < MOST_QUEUES ? threads : MOST_QUEUES;
    struct {
        _Alignas(64) atomic_int taken;
        atomic_int at_end[2]; /* Of those, from the front and from the back. */
    } queues[MOST_QUEUES];
    for (int32_t q = 0; q < queue_count; q++) {
        atomic_init(&queues[q].taken, 0);
        atomic_init(&queues[q].at_end[0], 0);
        atomic_init(&queues[q].at_end[1], 0);
    }
    /* The team keeps its size even for few tasks: libgomp allocates when it changes. */
#pragma omp parallel num_threads(threads)
    for (int32_t worker = omp_get_thread_num(), turn = 0; turn < queue_count; turn++) {
        const int64_t q = (worker + turn) % queue_count;
        const int64_t first = count * q / queue_count, end = count * (q + 1) / queue_count;
        while (first + atomic_fetch_add(&queues[q].taken, 1) < end) {
            const int before = atomic_fetch_add(&queues[q].at_end[turn > 0], 1);
            task(work, turn > 0 ? end - 1 - before : first + before, worker);
        }
    }
    return true;
}
#else
int32_t wp_openmp_threads(void) { return 1; }

bool wp_openmp_try(int32_t threads, warp_task task, void *work, int64_t count) {
    (void)threads, (void)task, (void)work, (void)count;
    return false;
}
#endif
