#include "vehicle/script/script_reader.h"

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

static void update_fallback(struct script_reader *reader)
{
    json_t *current = script_set_overlay(reader->fallback->shipped, reader->own);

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
                        struct protocol_fallback *fallback)
{
    json_t *shipped = script_set_read(config->scripts.shipped, NULL);

    *reader = (struct script_reader){ .config = config, .fallback = fallback };
    repeated_job_init(&reader->job, config->reading,
                      (struct repeated_job_steps){ NULL, read_files, take_files, reader });
    protocol_fallback_open(fallback, shipped, config->sensor);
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

bool script_reader_take_news(struct script_reader *reader)
{
    bool has_news = reader->has_news;

    reader->has_news = false;
    return has_news;
}
