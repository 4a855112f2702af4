#include "vehicle/script/sync/script_reader.h"

#include "core/base/log.h"
#include "core/base/memory.h"

static void read_files(void *context)
{
    struct script_reader *reader = context;
    const char *const folders[] = { reader->config->scripts.fleets, reader->config->scripts.own };

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        json_t *previous = reader->read[i];
        reader->read[i] = script_set_read(folders[i], previous);
        json_decref(previous);
    }
}

/* A driver belongs to the vehicle's hardware, so the ground never replaces a vehicle's own. */
static bool wins_over_saved(const struct script_reader *reader, const char *path)
{
    return reader->config->prefers_own_scripts || script_path_is_of_kind(path, SCRIPT_SENSORS);
}

static void update_fallback(struct script_reader *reader)
{
    const struct received_scripts *received = reader->received;
    json_t *current = script_set_overlay(reader->fallback->shipped, received->shipped);
    const char *path;
    json_t *text;

    json_object_update(current, received->saved);
    json_object_foreach (reader->own, path, text) {
        json_t *saved = json_object_get(received->saved, path);
        if (!saved || wins_over_saved(reader, path)) {
            json_object_set(current, path, text);
        } else if (!json_equal(saved, text) &&
                   !json_equal(saved, json_object_get(reader->fallback->current, path))) {
            log_warning("the ground's %s is flown in place of this vehicle's own; "
                        "prefer-own-scripts changes that",
                        path);
        }
    }
    protocol_fallback_update(reader->fallback, current);
    json_decref(current);
    reader->has_news = true;
}

static void take_files(void *context)
{
    struct script_reader *reader = context;

    json_decref(reader->own);
    reader->own = script_set_overlay(reader->read[0], reader->read[1]);
    update_fallback(reader);
}

void script_reader_init(struct script_reader *reader, const struct vehicle_config *config,
                        struct protocol_fallback *fallback, struct received_scripts *received)
{
    json_t *shipped = script_set_read(config->scripts.shipped, NULL);

    *reader =
        (struct script_reader){ .config = config, .fallback = fallback, .received = received };
    repeated_job_init(&reader->job, config->reading,
                      (struct repeated_job_steps){ NULL, read_files, take_files, reader });
    protocol_fallback_open(fallback, shipped, config->sensors.drivers);
    received_scripts_open(received, config, shipped);
    json_decref(shipped);
    read_files(reader);
    take_files(reader);
}

void script_reader_release(struct script_reader *reader)
{
    json_decref(reader->read[0]);
    json_decref(reader->read[1]);
    json_decref(reader->own);
}

void script_reader_request(struct script_reader *reader)
{
    repeated_job_request(&reader->job);
}

bool script_reader_is_done(const struct script_reader *reader)
{
    return repeated_job_is_done(&reader->job);
}

void script_reader_note_received(struct script_reader *reader)
{
    update_fallback(reader);
}

bool script_reader_has_other_scripts(const struct script_reader *reader)
{
    json_t *grounds = script_set_overlay(reader->received->shipped, reader->received->saved);
    bool has_other = protocol_fallback_is_any_in_use(reader->fallback);
    const char *path;
    json_t *text;

    json_object_foreach (grounds, path, text) {
        has_other |= !script_path_is_of_kind(path, SCRIPT_SENSORS) &&
                     !json_equal(text, json_object_get(reader->fallback->current, path));
    }
    json_decref(grounds);
    return has_other;
}

bool script_reader_take_news(struct script_reader *reader)
{
    bool has_news = reader->has_news;

    reader->has_news = false;
    return has_news;
}
