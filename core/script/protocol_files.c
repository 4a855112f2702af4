#include "core/script/protocol_files.h"

/* A missing driver is not an error here. The protocol gets the error if it uses the sensor. */
json_t *protocol_files_read_one(const struct script_folders *folders, const char *protocol,
                                const char *sensor, struct error *err)
{
    json_t *driver = sensor ? bundle_read(folders, SCRIPT_SENSORS, sensor, err) : NULL;

    return json_pack("{s:o*, s:o}", "driver", driver, "protocol",
                     bundle_read(folders, SCRIPT_PROTOCOLS, protocol, err));
}

void protocol_files_read(struct protocol_files *files, const struct script_folders *folders,
                         const char *sensor)
{
    for (enum order_kind kind = 0; kind < (enum order_kind)ORDER_KIND_COUNT; kind++) {
        bool has_driver = kind == ORDER_MEASURE || kind == ORDER_MANUAL;
        files->choices[kind] = protocol_files_read_one(
            folders, order_kind_name(kind), has_driver ? sensor : NULL, &files->errors[kind]);
    }
}

void protocol_files_release(struct protocol_files *files)
{
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        json_decref(files->choices[kind]);
        files->choices[kind] = NULL;
    }
}

uint32_t protocol_files_hash(const struct script_folders *folders)
{
    struct protocol_files files;
    uint32_t hash = 0;

    protocol_files_read(&files, folders, NULL);
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        hash = bundle_hash(hash, json_object_get(files.choices[kind], "protocol"));
    }
    protocol_files_release(&files);
    return hash;
}
