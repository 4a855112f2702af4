#include "vehicle/script/script_reader.h"

static void read_files(void *context)
{
    struct script_reader *reader = context;

    protocol_files_read(&reader->files, &reader->config->scripts, reader->config->sensor);
}

static void take_files(void *context)
{
    struct script_reader *reader = context;

    protocol_fallback_update(reader->fallback, &reader->files);
    protocol_files_release(&reader->files);
    reader->has_news = true;
}

void script_reader_init(struct script_reader *reader, const struct vehicle_config *config,
                        struct protocol_fallback *fallback)
{
    *reader = (struct script_reader){ .config = config, .fallback = fallback };
    repeated_job_init(&reader->job, config->reading,
                      (struct repeated_job_steps){ NULL, read_files, take_files, reader });
}

void script_reader_release(struct script_reader *reader)
{
    protocol_files_release(&reader->files);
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
