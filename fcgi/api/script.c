/* /script: lists, checks and edits Lua scripts. A script in the data folder overrides the shipped
 * script of the same name. */
#include <dirent.h>
#include <errno.h>
#include <lauxlib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/protocol/description.h"
#include "core/protocol/names.h"
#include "core/script/bundle.h"
#include "fcgi/api/handlers.h"
#include "fcgi/api/trial.h"
#include "fcgi/shared/child_job.h"
#include "sql/missions/script_versions.h"

#define EXTENSION ".lua"

static const char *const KINDS[] = { SCRIPT_POLICIES, SCRIPT_LIBRARIES, SCRIPT_MODELS,
                                     SCRIPT_PROTOCOLS, SCRIPT_SENSORS };

/* The scenario on which a draft policy is checked. It starts with more points than vehicles, and
 * has fewer as they are measured. One point has an earlier measurement, and the others have
 * none. */
static const char CHECKING_SCENARIO[] =
    "{\"realistic\": true, \"endurance\": 1500, \"vehicles\": ["
    " {\"id\": 1, \"latitude\": 37.0940, \"longitude\": -2.36},"
    " {\"id\": 2, \"latitude\": 37.0938, \"longitude\": -2.36},"
    " {\"id\": 3, \"latitude\": 37.0936, \"longitude\": -2.36},"
    " {\"id\": 4, \"latitude\": 37.0934, \"longitude\": -2.36}], \"points\": ["
    " {\"id\": 1, \"latitude\": 37.095, \"longitude\": -2.360, \"value\": 800, \"age\": 60},"
    " {\"id\": 2, \"latitude\": 37.097, \"longitude\": -2.358},"
    " {\"id\": 3, \"latitude\": 37.096, \"longitude\": -2.362},"
    " {\"id\": 5, \"latitude\": 37.098, \"longitude\": -2.361},"
    " {\"id\": 8, \"latitude\": 37.095, \"longitude\": -2.357},"
    " {\"id\": 9, \"latitude\": 37.096, \"longitude\": -2.359}]}";

struct script_name {
    const char *kind;
    char name[SCRIPT_MAX_NAME + 8];
};

/* The name in the path may or may not end in ".lua". */
static bool read_name(const struct request *request, struct script_name *script, struct error *err)
{
    const char *kind = request_text(request, "kind");

    text_copy(script->name, sizeof script->name, request_text(request, "name"));
    char *extension = strrchr(script->name, '.');
    if (extension && strcmp(extension, EXTENSION) == 0) {
        *extension = '\0';
    }
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (strcmp(kind, KINDS[i]) == 0) {
            script->kind = KINDS[i];
            return script_check_name(script->name, err);
        }
    }
    return FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                "a script's kind must be assign, lib, models, protocols or sensors");
}

static char *path_in(const char *folder, const struct script_name *script)
{
    return text_format("%s/%s/%s" EXTENSION, folder, script->kind, script->name);
}

static bool is_in(const char *folder, const struct script_name *script)
{
    char *path = path_in(folder, script);
    bool exists = access(path, F_OK) == 0;

    free(path);
    return exists;
}

static json_t *describe(const char *shipped, const struct script_name *script)
{
    return json_pack("{s:s, s:s, s:b, s:b}", "kind", script->kind, "name", script->name, "own",
                     is_in(DATA_LUA, script), "shipped", is_in(shipped, script));
}

static int is_script_file(const struct dirent *entry)
{
    return script_is_file_name(entry->d_name);
}

/* A script that is in both folders is listed once, with the shipped scripts. */
static void list_folder(json_t *list, const char *shipped, bool is_own, const char *kind)
{
    char *path = text_format("%s/%s", is_own ? DATA_LUA : shipped, kind);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_script_file, alphasort);

    for (int i = 0; i < count; i++) {
        struct script_name script = { .kind = kind };
        memcpy(script.name, entries[i]->d_name, strlen(entries[i]->d_name) - strlen(EXTENSION));
        if (!is_own || !is_in(shipped, &script)) {
            json_array_append_new(list, describe(shipped, &script));
        }
        free(entries[i]);
    }
    free(entries);
    free(path);
}

json_t *script_list(struct request *request, struct error *err)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    json_t *list = json_array();

    (void)request;
    (void)err;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        list_folder(list, shipped, false, KINDS[i]);
        list_folder(list, shipped, true, KINDS[i]);
    }
    free(shipped);
    return json_pack("{s:o}", "scripts", list);
}

json_t *script_get(struct request *request, struct error *err)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    const struct script_folders folders = { .own = DATA_LUA, .shipped = shipped };
    struct script_name script;
    struct buffer text = { 0 };
    bool ok = read_name(request, &script, err) &&
              script_read(&folders, script.kind, script.name, &text, err);
    json_t *described = ok ? describe(shipped, &script) : NULL;

    if (described) {
        json_attach(described, "text", json_string(text.data));
    }
    buffer_free(&text);
    free(shipped);
    return described;
}

/* This only compiles the script, and runs none of its code. */
static bool check_syntax(const char *name, const char *text, struct error *err)
{
    lua_State *lua = memory_require(luaL_newstate());
    char *chunk_name = text_format("=%s" EXTENSION, name);

    text += text_bom_length(text, strlen(text));
    bool ok = luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") == LUA_OK ||
              FAIL(err, ERROR_INVALID, "script_error", "%s", lua_tostring(lua, -1));
    lua_close(lua);
    free(chunk_name);
    return ok;
}

static bool check_in_trial(struct request *request, const char *name, const char *text,
                           struct error *err)
{
    json_t *scenario = json_loads(CHECKING_SCENARIO, 0, NULL);
    const char *fault = NULL;

    json_attach(scenario, "policies", json_pack("[{s:s, s:s}]", "name", name, "text", text));
    json_t *answer = trial_call(request, scenario, err);
    json_unpack(answer, "{s:[{s:{s:s}}]}", "trials", "error", "message", &fault);

    bool ok = answer && (!fault || FAIL(err, ERROR_INVALID, "script_error", "%s", fault));
    json_decref(answer);
    json_decref(scenario);
    return ok;
}

static bool check_on_readings(struct request *request, const char *name, const char *text,
                              struct error *err)
{
    static const char *const arguments[] = { "bandada-model", "--check", NULL };
    json_t *draft = json_pack("{s:s, s:s}", "name", name, "text", text);
    bool ok = json_discard(child_job_run(request, arguments, "script_error", draft, err));

    json_decref(draft);
    return ok;
}

static bool check_body(struct request *request, const struct script_name *script, bool runs_trial,
                       struct error *err)
{
    const struct buffer *text = &request->body;

    return script_clean_text(&request->body, script->name, err) &&
           (text->length > 0 ||
            FAIL(err, ERROR_INVALID, "empty_body", "the body must be the script's text")) &&
           check_syntax(script->name, text->data, err) &&
           (!runs_trial || strcmp(script->kind, SCRIPT_POLICIES) != 0 ||
            check_in_trial(request, script->name, text->data, err)) &&
           (!runs_trial || strcmp(script->kind, SCRIPT_MODELS) != 0 ||
            check_on_readings(request, script->name, text->data, err));
}

static int64_t line_of(const char *name, const char *message)
{
    char *prefix = text_format("%s" EXTENSION ":", name);
    int64_t line = strncmp(message, prefix, strlen(prefix)) == 0
                       ? strtoll(message + strlen(prefix), NULL, 10)
                       : 0;

    free(prefix);
    return line;
}

/* *description stays NULL unless the script is a protocol that a request may name. */
static bool describe_draft(const struct script_name *script, const char *text, json_t **description,
                           struct error *err)
{
    if (strcmp(script->kind, SCRIPT_PROTOCOLS) != 0 || !protocol_may_be_named(script->name)) {
        return true;
    }
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    const struct script_folders folders = { .own = DATA_LUA, .shipped = shipped };
    json_t *bundle = bundle_from_text(&folders, SCRIPT_PROTOCOLS, script->name, text);

    *description = protocol_describe(bundle, script->name, err);
    json_attach(*description, "shipped", json_false());
    json_decref(bundle);
    free(shipped);
    return *description;
}

json_t *script_check(struct request *request, struct error *err)
{
    struct script_name script;

    if (!read_name(request, &script, err)) {
        return NULL;
    }
    json_t *description = NULL;
    if (check_body(request, &script, true, err) &&
        describe_draft(&script, request->body.data, &description, err)) {
        return json_pack("{s:b, s:o*}", "ok", true, "description", description);
    }
    return !text_is_listed(err->code, "script_error bad_protocol")
               ? NULL
               : json_pack("{s:b, s:s, s:o*}", "ok", false, "message", err->message, "line",
                           json_integer_unless_zero(line_of(script.name, err->message)));
}

static char *label_of(const struct script_name *script)
{
    return text_format("%s/%s", script->kind, script->name);
}

/* Saves the script's current file as a version, because the file may have been edited outside the
 * API. A file that is missing or unreadable is skipped. */
static bool save_version(struct request *request, const struct script_name *script,
                         struct error *err)
{
    const struct script_folders data_folder_only = { .shipped = DATA_LUA };
    struct db *fleet = request_fleet_db(request, err);
    char *label = label_of(script);
    struct buffer text = { 0 };
    bool ok = fleet && (!script_read(&data_folder_only, script->kind, script->name, &text, err) ||
                        script_versions_add(fleet, label, clock_now_ms(request->worker->clock),
                                            text.data, err));

    buffer_free(&text);
    free(label);
    return ok;
}

json_t *script_versions(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    struct script_name script;

    if (!fleet || !read_name(request, &script, err)) {
        return NULL;
    }
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    char *label = label_of(&script);
    struct buffer text = { 0 };
    bool is_shipped = script_read(&(struct script_folders){ .shipped = shipped }, script.kind,
                                  script.name, &text, err);
    json_t *answer = json_pack("{s:s*, s:o}", "shipped", is_shipped ? text.data : NULL, "versions",
                               script_versions_list(fleet, label, err));
    buffer_free(&text);
    free(label);
    free(shipped);
    return answer;
}

/* Only the syntax is checked, because a policy written for one site may fail on the check's
 * scenario and still be right. */
json_t *script_save(struct request *request, struct error *err)
{
    /* Two saves at the same time would write to the same temporary file. */
    static pthread_mutex_t saving = PTHREAD_MUTEX_INITIALIZER;
    struct script_name script;

    if (!read_name(request, &script, err) || !check_body(request, &script, false, err)) {
        return NULL;
    }
    char *folder = text_format(DATA_LUA "/%s", script.kind);
    char *path = path_in(DATA_LUA, &script);

    pthread_mutex_lock(&saving);
    bool ok = save_version(request, &script, err) && file_make_folder(folder, err) &&
              file_replace(path, request->body.data, err);
    if (ok) {
        save_version(request, &script, err); /* if this fails, the next save records it */
    }
    pthread_mutex_unlock(&saving);
    free(path);
    free(folder);
    return ok ? script_get(request, err) : NULL;
}

json_t *script_delete(struct request *request, struct error *err)
{
    struct script_name script;

    if (!read_name(request, &script, err) || !save_version(request, &script, err)) {
        return NULL;
    }
    char *path = path_in(DATA_LUA, &script);
    bool ok = unlink(path) == 0 || (errno == ENOENT ? FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                                                           "the data folder has no %s", path)
                                                    : FAIL_ERRNO(err, "cannot remove %s", path));
    free(path);
    return ok ? json_object() : NULL;
}
