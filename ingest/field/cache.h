/* Keeps the latest answers, so that many viewers of one field cost one estimate. */
#pragma once

#include "ingest/field/models.h"
#include "ingest/field/question.h"

struct answer {
    char *body;
    bool is_stale;
    uint64_t digest; /* of the inputs */
};

struct cache_entry {
    json_t *arguments; /* NULL while the entry is free */
    struct model_choice model;
    int64_t revision;   /* of the databases, when the digest was last seen to be right */
    int64_t expires_ms; /* by the monotonic clock */
    struct answer answer;
    size_t size;
};

enum { CACHE_ENTRIES = 32 };

/* A zeroed cache is empty. */
struct cache {
    struct cache_entry entries[CACHE_ENTRIES];
};

/* Returns the entry for this question and model, or NULL. The caller must still compare its
 * revision or its digest. The entry is valid until the cache is next changed. */
struct cache_entry *cache_find(struct cache *cache, const struct question *question,
                               const struct model_choice *model);

/* Copies the entry. Those that expire first make room. */
void cache_add(struct cache *cache, const struct cache_entry *entry);

/* INT64_MAX empties the cache. */
void cache_expire(struct cache *cache, int64_t monotonic_now_ms);
