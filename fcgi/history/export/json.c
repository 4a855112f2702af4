/* Writes samples as JSON, which is also the format of a mission's export. */
#include "fcgi/history/export/export.h"
#include "fcgi/shared/mission_reply.h"

struct list {
    struct export *export;
    const char *separator;
};

static bool write_row(void *context, const struct sample *sample)
{
    struct list *list = context;

    buffer_append_text(list->export->output, list->separator);
    list->separator = ",\n";
    sample_append_json(sample, list->export->output);
    return export_sample_written(list->export);
}

static bool write_list(struct export *export, const char *opening, enum stream_kind kind,
                       struct error *err)
{
    struct list list = { export, "\n" };

    buffer_append_text(export->output, opening);
    return selection_walk(export->selection, kind, false, (struct sample_sink){ write_row, &list },
                          err);
}

static void write_id(struct buffer *output, const char *key, int64_t id)
{
    if (id) {
        buffer_append_text(output, "\"");
        buffer_append_text(output, key);
        buffer_append_text(output, "\":");
        buffer_append_integer(output, id);
        buffer_append_text(output, ",");
    }
}

/* The mission is read after the samples, so that it lists the task of every sample. */
static bool write_mission(struct export *export, struct error *err)
{
    buffer_append_text(export->output, ",\n\"mission\":");
    return mission_reply_append(export->request, export->selection->filter.streams.mission_id,
                                REPORT_WHOLE, err);
}

bool export_json(struct export *export, struct error *err)
{
    const struct stream_name *streams = &export->selection->filter.streams;
    struct buffer *output = export->output;

    buffer_append_text(output, "{");
    write_id(output, "missionId", streams->mission_id);
    write_id(output, "taskId", streams->task_id);
    write_id(output, stream_kind_key(streams->kind), streams->source_id);
    if (*export->selection->next) {
        buffer_append_format(output, "\"next\":\"%s\",", export->selection->next);
    }
    buffer_append_text(output, export->with_mission ? "\"version\":1," : "");
    bool ok = write_list(export, "\"telemetry\":[", STREAM_DRONE, err) &&
              write_list(export, "],\"readings\":[", STREAM_SENSOR, err);
    buffer_append_text(output, "]");
    ok = ok && (!export->with_mission || write_mission(export, err));
    buffer_append_text(output, "}\n");
    return ok;
}
