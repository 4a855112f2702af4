/* /protocol: the protocols that a request may name, with their descriptions. */
#include <stdlib.h>

#include "core/base/file.h"
#include "core/config/data_folder.h"
#include "core/protocol/description.h"
#include "core/protocol/names.h"
#include "core/script/bundle.h"
#include "fcgi/api/handlers.h"

/* A protocol that cannot be read is listed with its error, so that its author sees why. */
static json_t *describe(const struct script_folders *folders, const char *name)
{
    struct error err;
    json_t *bundle = bundle_read(folders, SCRIPT_PROTOCOLS, name, &err);
    json_t *entry = bundle ? protocol_describe(bundle, name, &err) : NULL;

    json_decref(bundle);
    if (!entry) {
        entry = json_pack("{s:s, s:o}", "name", name, "error", json_from_error(&err));
    }
    json_attach(entry, "shipped", json_boolean(!script_is_own(folders, SCRIPT_PROTOCOLS, name)));
    return entry;
}

json_t *protocol_list(struct request *request, struct error *err)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    const struct script_folders folders = { .own = DATA_LUA, .shipped = shipped };
    json_t *names = protocol_list_names(&folders);
    json_t *list = json_array();

    (void)request;
    (void)err;
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_array_append_new(list,
                              describe(&folders, json_string_value(json_array_get(names, i))));
    }
    json_decref(names);
    free(shipped);
    return json_pack("{s:o}", "protocols", list);
}
