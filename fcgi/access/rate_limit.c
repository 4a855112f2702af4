#include "fcgi/access/rate_limit.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

#include "fcgi/http/reply.h"

enum { SLOT_COUNT = 4096, STRANGERS_SHARE = 10, BURST_US = 10000000 };

/* For each caller, when its requests so far will have been paid for. Callers that hash alike share
 * a slot, and strangers have a table of their own, so that they can use up nobody else's. */
static int64_t paid_us[2][SLOT_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t slot_of(const char *name, const char *kind)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = { (uint8_t)*kind };
    uint64_t hash;

    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)name, strlen(name), key);
    return hash % SLOT_COUNT;
}

bool rate_limit_check(struct request *request, struct error *err)
{
    const struct settings *settings = request->worker->settings;
    const struct caller *caller = &request->caller;

    if (settings->no_auth || settings->rate_limit == 0) {
        return true;
    }
    int64_t *paid = caller->kind
                        ? &paid_us[0][slot_of(caller->name, caller->kind)]
                        : &paid_us[1][slot_of(request_variable(request, "REMOTE_ADDR"), "")];
    int64_t price_us =
        INT64_C(1000000) * (caller->kind ? 1 : STRANGERS_SHARE) / settings->rate_limit;
    int64_t now_us = monotonic_us();

    pthread_mutex_lock(&lock);
    bool is_admitted = *paid < now_us + BURST_US;
    if (is_admitted) {
        *paid = (*paid > now_us ? *paid : now_us) + price_us;
    }
    pthread_mutex_unlock(&lock);
    if (!is_admitted) {
        reply_add_headers(request, "Retry-After: 1\r\n");
    }
    return is_admitted || FAIL(err, ERROR_TOO_OFTEN, "too_many_requests",
                               "too many requests; the setting rate-limit says how many a second");
}
