#include "ingest/field/cache.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

enum { MAX_BYTES = 16 << 20 };

static void drop(struct cache_entry *entry)
{
    json_decref(entry->arguments);
    model_choice_release(&entry->model);
    free(entry->answer.body);
    *entry = (struct cache_entry){ 0 };
}

struct cache_entry *cache_find(struct cache *cache, const struct question *question,
                               const struct model_choice *model)
{
    for (struct cache_entry *entry = cache->entries; entry < cache->entries + CACHE_ENTRIES;
         entry++) {
        if (json_equal(entry->arguments, question->arguments) &&
            model_choice_equals(&entry->model, model)) {
            return entry;
        }
    }
    return NULL;
}

/* Returns a free entry, once the others leave room for `size` bytes or are all gone. */
static struct cache_entry *make_room(struct cache *cache, size_t size)
{
    for (;;) {
        struct cache_entry *unused = NULL;
        struct cache_entry *first = NULL;
        size_t total = size;
        for (size_t i = 0; i < CACHE_ENTRIES; i++) {
            struct cache_entry *entry = &cache->entries[i];
            total += entry->size;
            if (!entry->arguments) {
                unused = entry;
            } else if (!first || entry->expires_ms < first->expires_ms) {
                first = entry;
            }
        }
        if (!first || (unused && total <= MAX_BYTES)) {
            return unused;
        }
        drop(first);
    }
}

void cache_add(struct cache *cache, const struct cache_entry *entry)
{
    size_t size = strlen(entry->answer.body);

    for (size_t i = 0; i < CACHE_ENTRIES; i++) {
        if (json_equal(cache->entries[i].arguments, entry->arguments)) {
            drop(&cache->entries[i]);
        }
    }
    struct cache_entry *kept = make_room(cache, size);
    *kept = *entry;
    kept->arguments = json_incref(entry->arguments);
    kept->model = model_choice_copy(&entry->model);
    kept->answer.body = text_format("%s", entry->answer.body);
    kept->size = size;
}

void cache_expire(struct cache *cache, int64_t monotonic_now_ms)
{
    for (size_t i = 0; i < CACHE_ENTRIES; i++) {
        if (cache->entries[i].expires_ms <= monotonic_now_ms) {
            drop(&cache->entries[i]);
        }
    }
}
