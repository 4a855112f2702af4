#include "vehicle/script/sync/flown_scripts.h"

#include <string.h>

#include "core/base/log.h"

enum { PARTS_PER_REQUEST = 8 };

void flown_scripts_release(struct flown_scripts *flown)
{
    json_decref(flown->noted);
    json_decref(flown->catalog);
}

void flown_scripts_set_mission(struct flown_scripts *flown, int64_t mission_id)
{
    if (mission_id != flown->mission_id || !mission_id) {
        json_object_clear(flown->noted);
    }
    flown->mission_id = mission_id;
}

static void add_run(struct flown_scripts *flown, const json_t *bundle, bool is_fallback)
{
    if (flown->count == FLOWN_MOST_WAITING) {
        log_warning("too many scripts wait to be recorded by the ground, so one is left out");
        return;
    }
    flown->catalog = flown->catalog ? flown->catalog : json_object();
    flown->runs[flown->count++] =
        (struct mesh_script_run){ ++flown->serial, catalog_add_files(flown->catalog, bundle, NULL),
                                  flown->mission_id, is_fallback };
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
            add_run(flown, bundle, !json_equal(bundle, first_choice));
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

    flown->noted = flown->noted ? flown->noted : json_object();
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
    }
    if (flown->count == 0) {
        json_object_clear(flown->catalog);
    }
}
