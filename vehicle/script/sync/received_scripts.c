#include "vehicle/script/sync/received_scripts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"

enum { RETRY_MS = 10000 };

/* The saved text is {"set": the listing's hash, "texts": a catalog}. */
static void prepare_saving(void *context)
{
    struct received_scripts *received = context;
    char hash[SCRIPT_HASH_TEXT];

    script_hash_to_text(&received->hash, hash);
    received->being_saved = json_pack("{s:s, s:o}", "set", hash, "texts",
                                      catalog_extract(received->catalog, &received->hash));
    received->is_unsaved = false;
}

static void save(void *context)
{
    struct received_scripts *received = context;
    const struct text_store *store = &received->config->script_store;
    char *text = json_to_text(received->being_saved);

    received->was_saved = store->save(store->context, text);
    free(text);
}

static void finish_saving(void *context)
{
    struct received_scripts *received = context;

    json_decref(received->being_saved);
    received->being_saved = NULL;
    received->is_unsaved |= !received->was_saved;
}

static void bring_into_force(struct received_scripts *received, struct script_hash hash)
{
    json_t *catalog = catalog_extract(received->catalog, &hash);

    json_object_update(catalog, received->shipped_catalog);
    json_decref(received->catalog);
    json_decref(received->shipped);
    json_decref(received->saved);
    received->hash = hash;
    received->catalog = catalog;
    received->shipped = catalog_base_files(catalog, &hash);
    received->saved = catalog_files(catalog, &hash);
}

/* Each text is hashed again, so a damaged file cannot pass for a set. */
static bool restore(struct received_scripts *received, const char *saved, struct script_hash *hash)
{
    json_t *file = json_loads(saved, 0, NULL);
    struct script_hash missing;
    const char *key;
    json_t *text;

    json_object_foreach (json_object_get(file, "texts"), key, text) {
        if (json_is_string(text)) {
            catalog_add(received->catalog, text);
        }
    }
    bool is_whole = script_hash_from_text(json_text_at(file, "set"), hash) &&
                    catalog_find_missing(received->catalog, hash, &missing, 1) == 0;
    if (!is_whole) {
        log_warning("the saved copy of the ground's scripts is damaged, and is fetched again");
    }
    json_decref(file);
    return is_whole;
}

void received_scripts_open(struct received_scripts *received, const struct vehicle_config *config,
                           const json_t *shipped)
{
    const char *saved = config->script_store.saved;
    json_t *catalog = json_object();
    const struct script_hash base = catalog_add_files(catalog, shipped, NULL);
    const struct script_hash only_shipped = catalog_add_files(catalog, NULL, &base);
    struct script_hash restored;

    *received = (struct received_scripts){ config, .catalog = json_copy(catalog),
                                           .shipped_catalog = catalog };
    repeated_job_init(&received->saving, config->script_store.runner,
                      (struct repeated_job_steps){ prepare_saving, save, finish_saving, received });
    bring_into_force(received,
                     saved && restore(received, saved, &restored) ? restored : only_shipped);
}

void received_scripts_release(struct received_scripts *received)
{
    download_release(&received->download);
    json_decref(received->shipped);
    json_decref(received->saved);
    json_decref(received->catalog);
    json_decref(received->shipped_catalog);
    json_decref(received->being_saved);
}

static bool finish_download(struct received_scripts *received)
{
    const struct script_download *download = &received->download;

    if (download->count > 0 || script_hash_equals(&download->listing, &received->hash)) {
        return false;
    }
    bring_into_force(received, download->listing);
    log_info("the ground's scripts %08" PRIx32 " have arrived", script_hash_label(&received->hash));
    received->is_unsaved = true;
    received->retry_ms = 0;
    return true;
}

bool received_scripts_hear_offer(struct received_scripts *received,
                                 const struct mesh_script_offer *offer)
{
    for (size_t i = 0; i < offer->boot_id_count; i++) {
        if (offer->boot_ids[i] == received->config->boot_id) {
            download_start(&received->download, received->catalog, &offer->set);
            return finish_download(received);
        }
    }
    return false;
}

bool received_scripts_hear_part(struct received_scripts *received,
                                const struct mesh_script_part *part)
{
    return download_hear_part(&received->download, received->catalog, part) &&
           finish_download(received);
}

void received_scripts_tend(struct received_scripts *received, int64_t now_ms)
{
    if (received->is_unsaved && now_ms >= received->retry_ms &&
        received->config->script_store.save && repeated_job_is_done(&received->saving)) {
        received->retry_ms = now_ms + RETRY_MS;
        repeated_job_request(&received->saving);
    }
}
