#include "fcgi/access/rate_limit.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

#include "fcgi/http/reply.h"

enum { BUCKET_COUNT = 4096, ANONYMOUS_COST = 10, BURST_US = 10000000 };

/* A leaky bucket for each caller, kept as the time at which the bucket will be empty. Callers with
 * the same hash share a bucket. Anonymous callers have a separate table, so that they cannot use up
 * the allowance of a caller who has signed in. */
static int64_t empty_at_us[2][BUCKET_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t bucket_of(const char *name, const char *kind)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = { (uint8_t)*kind };
    uint64_t hash;

    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)name, strlen(name), key);
    return hash % BUCKET_COUNT;
}

bool rate_limit_check(struct request *request, struct error *err)
{
    const struct settings *settings = request->worker->settings;
    const struct caller *caller = &request->caller;

    if (settings->no_auth || settings->rate_limit == 0) {
        return true;
    }
    int64_t *empty_at =
        caller->kind ? &empty_at_us[0][bucket_of(caller->name, caller->kind)]
                     : &empty_at_us[1][bucket_of(request_variable(request, "REMOTE_ADDR"), "")];
    int64_t cost_us = INT64_C(1000000) * (caller->kind ? 1 : ANONYMOUS_COST) / settings->rate_limit;
    int64_t now_us = monotonic_us();

    pthread_mutex_lock(&lock);
    bool is_admitted = *empty_at < now_us + BURST_US;
    if (is_admitted) {
        *empty_at = (*empty_at > now_us ? *empty_at : now_us) + cost_us;
    }
    pthread_mutex_unlock(&lock);
    if (!is_admitted) {
        reply_add_headers(request, "Retry-After: 1\r\n");
    }
    return is_admitted ||
           FAIL(err, ERROR_TOO_OFTEN, "too_many_requests",
                "too many requests; the setting rate-limit sets how many are allowed per second");
}
