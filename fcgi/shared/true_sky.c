#include "fcgi/shared/true_sky.h"

#include <pthread.h>

#include "core/sky/sky.h"

static struct sky sky;
static bool is_loaded;

static void load_sky(void)
{
    struct error ignored;

    is_loaded = sky_load(&sky, SKY_FILE, &ignored);
}

/* The file outlives a simulation, so only a simulated clock shows that it is current. */
const struct sky *true_sky_find(const struct request *request, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (request->worker->clock->simulated && pthread_once(&once, load_sky) == 0 && is_loaded) {
        return &sky;
    }
    error_set(err, ERROR_NOT_FOUND, "no_sky", "only `bandada sim` knows the true sky");
    return NULL;
}
