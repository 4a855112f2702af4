#include "vehicle/script/sync/flown_scripts.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"

enum { PARTS_PER_REQUEST = 8 };

/* On a good link the ground stores a run sooner than this, and the disk is spared. */
enum { SAVE_AFTER_MS = 5000 };

void flown_scripts_release(struct flown_scripts *flown)
{
    json_decref(flown->noted);
    json_decref(flown->catalog);
    json_decref(flown->being_saved);
}

void flown_scripts_set_mission(struct flown_scripts *flown, int64_t mission_id)
{
    if (mission_id != flown->mission_id || !mission_id) {
        json_object_clear(flown->noted);
    }
    flown->mission_id = mission_id;
}

static void add_run(struct flown_scripts *flown, const json_t *bundle, int64_t mission_id,
                    bool is_fallback)
{
    if (flown->count == FLOWN_MOST_WAITING) {
        log_warning("too many scripts wait to be recorded by the ground, so one is left out");
        return;
    }
    flown->is_unsaved = true;
    flown->runs[flown->count++] =
        (struct mesh_script_run){ ++flown->serial, catalog_add_files(flown->catalog, bundle, NULL),
                                  mission_id, is_fallback };
}

/* A run without a mission is left out, because after a restart the ground would pick the wrong one.
 */
static void prepare_saving(void *context)
{
    struct flown_scripts *flown = context;

    flown->being_saved = json_array();
    for (const struct mesh_script_run *run = flown->runs; run < flown->runs + flown->count; run++) {
        if (run->mission_id) {
            json_array_append_new(
                flown->being_saved,
                json_pack("{s:I, s:b, s:o}", "missionId", (json_int_t)run->mission_id, "fallback",
                          run->is_fallback, "files", catalog_files(flown->catalog, &run->bundle)));
        }
    }
    flown->is_unsaved = false;
}

static void save(void *context)
{
    struct flown_scripts *flown = context;
    char *text = json_to_text(flown->being_saved);

    flown->was_saved = flown->store->save(flown->store->context, text);
    free(text);
}

static void finish_saving(void *context)
{
    struct flown_scripts *flown = context;

    if (flown->was_saved) {
        flown->has_saved_runs = json_array_size(flown->being_saved) > 0;
    }
    flown->is_unsaved |= !flown->was_saved;
    json_decref(flown->being_saved);
    flown->being_saved = NULL;
}

void flown_scripts_open(struct flown_scripts *flown, const struct text_store *store)
{
    json_t *saved = json_loads(store->saved, 0, NULL);

    *flown = (struct flown_scripts){ store, .noted = json_object(), .catalog = json_object(),
                                     .has_saved_runs = json_array_size(saved) > 0 };
    repeated_job_init(&flown->saving, store->runner,
                      (struct repeated_job_steps){ prepare_saving, save, finish_saving, flown });
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *run = json_array_get(saved, i);
        json_t *files = json_object_get(run, "files");
        if (bundle_is_valid(files) && json_integer_at(run, "missionId") > 0) {
            add_run(flown, files, json_integer_at(run, "missionId"),
                    json_is_true(json_object_get(run, "fallback")));
        }
    }
    flown->is_unsaved = false;
    json_decref(saved);
}

void flown_scripts_tend(struct flown_scripts *flown, int64_t now_ms)
{
    bool is_file_right = !flown->is_unsaved || (flown->count == 0 && !flown->has_saved_runs);

    if (is_file_right) {
        flown->save_ms = now_ms + SAVE_AFTER_MS;
    } else if (now_ms >= flown->save_ms && flown->store->save &&
               repeated_job_is_done(&flown->saving)) {
        flown->save_ms = now_ms + SAVE_AFTER_MS;
        repeated_job_request(&flown->saving);
    }
}

static void note_scripts_in(struct flown_scripts *flown, const json_t *current, json_t *files)
{
    const char *path;
    json_t *text;

    json_object_foreach (files, path, text) {
        json_t *bundle =
            script_path_is_of_kind(path, SCRIPT_LIBRARIES) ? NULL : bundle_from_set(files, path);
        if (bundle && !json_equal(bundle, json_object_get(flown->noted, path))) {
            json_t *first_choice = bundle_from_set(current, path);
            add_run(flown, bundle, flown->mission_id, !json_equal(bundle, first_choice));
            json_object_set(flown->noted, path, bundle);
            json_decref(first_choice);
        }
        json_decref(bundle);
    }
}

void flown_scripts_note(struct flown_scripts *flown, const struct protocol_fallback *fallback,
                        json_t *choice)
{
    json_t *files = protocol_fallback_bundle(choice);

    note_scripts_in(flown, fallback->current, files);
    json_decref(files);
}

struct mesh_script_run flown_scripts_next_run(const struct flown_scripts *flown)
{
    return flown->count > 0 ? flown->runs[0] : (struct mesh_script_run){ 0 };
}

bool flown_scripts_has_part(const struct flown_scripts *flown)
{
    return flown->parts_left > 0;
}

struct mesh_script_part flown_scripts_take_part(struct flown_scripts *flown, size_t room)
{
    const struct mesh_script_part part = upload_next_part(&flown->upload, flown->catalog, room);

    upload_note_sent(&flown->upload, &part);
    flown->parts_left--;
    return part;
}

void flown_scripts_hear_reply(struct flown_scripts *flown, const struct mesh_script_reply *reply)
{
    upload_hear_request(&flown->upload, &reply->request);
    flown->parts_left = reply->request.is_present ? PARTS_PER_REQUEST : 0;
    if (flown->count > 0 && reply->stored_serial == flown->runs[0].serial) {
        memmove(flown->runs, flown->runs + 1, --flown->count * sizeof *flown->runs);
        flown->is_unsaved = true;
    }
    if (flown->count == 0) {
        json_object_clear(flown->catalog);
    }
}
