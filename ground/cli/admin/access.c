/* `bandada user`, `bandada token` and `bandada broker-conf`: who may use the API and the broker. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ipc/client.h"
#include "core/mqtt/login.h"
#include "ground/cli/server/broker_files.h"
#include "ground/cli/server/first_admin.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/access/tokens.h"
#include "sql/access/users.h"

struct invocation {
    struct settings settings;
    struct db *fleet;
    const char *name;
    const char *role;
    int64_t drone_id;
    int64_t site_id;
    const char *sensors;
};

struct action {
    const char *name;
    bool (*run)(struct invocation *invocation, struct error *err);
    bool takes_name;
    bool needs_role;
};

/* Reads from the terminal without echo, or else takes the first line of standard input. */
static bool read_password(struct secret_hash *hash, struct error *err)
{
    char line[PASSWORD_MAX_BYTES + sizeof "\r\n"] = "";

    if (isatty(STDIN_FILENO)) {
        text_copy(line, sizeof line, getpass("Password: "));
        if (strcmp(line, getpass("Password again: ")) != 0) {
            return FAIL(err, ERROR_INVALID, "bad_password", "the two passwords are not the same");
        }
    } else if (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = '\0';
    }
    return password_hash(line + text_bom_length(line, strlen(line)), hash, err);
}

static bool find_user(const struct invocation *invocation, int64_t *id, struct error *err)
{
    struct user user = { .name = invocation->name };

    return users_find(invocation->fleet, &user, err) &&
           ((*id = user.id) ||
            FAIL(err, ERROR_NOT_FOUND, "unknown_user", "there is no user %s", invocation->name));
}

static bool invite_admin(struct invocation *invocation, struct error *err)
{
    return first_admin_print_link(invocation->fleet, &invocation->settings, 0, err);
}

static bool add_user(struct invocation *invocation, struct error *err)
{
    struct user user = { .name = invocation->name, .role = invocation->role };

    return read_password(&user.password, err) && users_add(invocation->fleet, &user, err);
}

static bool set_password(struct invocation *invocation, struct error *err)
{
    struct user user = { 0 };

    return find_user(invocation, &user.id, err) && read_password(&user.password, err) &&
           users_change(invocation->fleet, &user, err);
}

static bool set_role(struct invocation *invocation, struct error *err)
{
    struct user user = { .role = invocation->role };

    return find_user(invocation, &user.id, err) && users_change(invocation->fleet, &user, err);
}

static bool remove_user(struct invocation *invocation, struct error *err)
{
    int64_t id;

    return find_user(invocation, &id, err) && users_delete(invocation->fleet, id, err);
}

static bool print_list(json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        int64_t id = json_integer_at(entry, "droneId") + json_integer_at(entry, "siteId");
        printf("%s\t%s", json_text_at(entry, "name"), json_text_at(entry, "role"));
        if (id) {
            printf(" %" PRId64, id);
        }
        printf("\n");
    }
    return json_discard(entries);
}

static bool list_users(struct invocation *invocation, struct error *err)
{
    return print_list(users_list(invocation->fleet, err));
}

static bool list_tokens(struct invocation *invocation, struct error *err)
{
    return print_list(tokens_list(invocation->fleet, false, err));
}

static bool create_token(struct invocation *invocation, struct error *err)
{
    char *list = text_format("[%s]", invocation->sensors ? invocation->sensors : "");
    json_t *description = json_pack(
        "{s:s, s:s, s:o*, s:o*, s:o}", "name", invocation->name, "role", invocation->role,
        "droneId", json_integer_unless_zero(invocation->drone_id), "siteId",
        json_integer_unless_zero(invocation->site_id), "sensorIds", json_loads(list, 0, NULL));
    bool is_read = description ||
                   FAIL(err, ERROR_INVALID, "bad_token",
                        "the name must be UTF-8 text, and --sensors must be a list such as 7,8");
    json_t *token = is_read ? tokens_create(invocation->fleet, description, err) : NULL;
    char *line = text_format("%s\n", json_text_at(token, "token"));
    bool ok = token && ipc_reload_broker(err) && file_print(line, err);

    if (ok && invocation->settings.mqtt_host) {
        fprintf(stderr,
                "For the token to work at your own broker, apply `bandada broker-conf` again.\n");
    }
    free(line);
    json_decref(token);
    json_decref(description);
    free(list);
    return ok;
}

static bool revoke_token(struct invocation *invocation, struct error *err)
{
    int64_t id;
    bool ok = tokens_find(invocation->fleet, invocation->name, &id, err) &&
              tokens_revoke(invocation->fleet, id, err) && ipc_reload_broker(err);

    if (ok && invocation->settings.mqtt_host) {
        fprintf(stderr, "The token still works at your own broker until you apply `bandada "
                        "broker-conf` again.\n");
    }
    return ok;
}

static bool print_broker_settings(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return file_print(BROKER_QUEUE_SETTINGS, err);
}

static bool print_for_broker(struct invocation *invocation, bool as_rules, struct error *err)
{
    const char *own_user = invocation->settings.mqtt_username;
    json_t *tokens = tokens_list(invocation->fleet, true, err);
    struct buffer text = { 0 };

    if (as_rules) {
        broker_files_append_rules(&text, invocation->settings.topic_prefix,
                                  own_user ? own_user : MQTT_OWN_USER, tokens);
    } else {
        broker_files_append_passwords(&text, tokens);
    }
    bool ok = json_discard(tokens) && file_print(text.data ? text.data : "", err);
    buffer_free(&text);
    return ok;
}

static bool print_broker_rules(struct invocation *invocation, struct error *err)
{
    return print_for_broker(invocation, true, err);
}

static bool print_broker_passwords(struct invocation *invocation, struct error *err)
{
    return print_for_broker(invocation, false, err);
}

static const struct action *choose_action(const struct program_usage *usage,
                                          const struct action *action,
                                          struct invocation *invocation)
{
    const struct words *operands = usage->operands;

    while (action->name && !(operands->count && strcmp(action->name, operands->items[0]) == 0)) {
        action++;
    }
    if (!action->name) {
        options_refuse(usage->name, "expected %s", usage->operand_name);
    }
    if (operands->count != 1U + action->takes_name) {
        options_refuse(usage->name, "%s takes %s name", action->name,
                       action->takes_name ? "one" : "no");
    }
    if (action->needs_role != (invocation->role != NULL)) {
        options_refuse(usage->name, "%s %s --role", action->name,
                       action->needs_role ? "needs" : "takes no");
    }
    invocation->name = operands->items[operands->count - 1];
    return action;
}

/* An action that takes --role creates the data folder, because adding a user or a token may be the
 * first step in setting a server up. */
static int run(struct program_usage usage, const struct action *actions,
               struct invocation *invocation, int argc, char **argv)
{
    struct words operands = { 0 };
    struct error err;

    usage.operands = &operands;
    options_parse(&usage, argc, argv);

    const struct action *action = choose_action(&usage, actions, invocation);
    bool ok = !invocation->settings.data || !action->needs_role ||
              file_make_private_folder(invocation->settings.data, &err);
    free((void *)operands.items);
    if (!ok) {
        return program_status(ok, &err);
    }
    server_folder_enter(invocation->settings.data, usage.name);
    invocation->settings.data = ".";
    settings_load(&invocation->settings);
    ok = (invocation->fleet = db_open_fleet(DATA_FLEET_DB, &err)) && action->run(invocation, &err);
    db_close(invocation->fleet);
    if (action->takes_name || action->run == invite_admin) {
        cli_audit_record(ok, &err);
    }
    return program_status(ok, &err);
}

static bool check_user_role(const char *role, struct error *err)
{
    return role_named(role) != ROLE_ANYBODY ||
           FAIL(err, ERROR_INVALID, "bad_role", "is viewer, operator or admin");
}

static bool check_token_role(const char *role, struct error *err)
{
    return text_is_listed(role, TOKEN_ROLES) ||
           FAIL(err, ERROR_INVALID, "bad_role", "is one of: " TOKEN_ROLES);
}

int command_user(int argc, char **argv)
{
    static const struct action actions[] = {
        { "invite", invite_admin, false, false },
        { "list", list_users, false, false },
        { "add", add_user, true, true },
        { "password", set_password, true, false },
        { "role", set_role, true, true },
        { "remove", remove_user, true, false },
        { 0 },
    };
    struct invocation invocation = { .settings = settings_defaults() };
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(invocation.settings.data),
        { "role", OPTION_TEXT, &invocation.role, "ROLE", "viewer, operator or admin",
          .check = check_user_role },
    };
    const struct program_usage usage = {
        "bandada user",
        "Manages the users who sign in. `invite` prints a one-time link that creates an admin.\n"
        "Passwords are asked for on the terminal, or read from standard input.",
        rows,
        COUNT_OF(rows),
        .operand_name = "invite | list | add NAME | password NAME | role NAME | remove NAME",
    };

    return run(usage, actions, &invocation, argc, argv);
}

int command_token(int argc, char **argv)
{
    static const struct action actions[] = {
        { "create", create_token, true, true },
        { "list", list_tokens, false, false },
        { "revoke", revoke_token, true, false },
        { 0 },
    };
    struct invocation invocation = { .settings = settings_defaults() };
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(invocation.settings.data),
        { "role", OPTION_TEXT, &invocation.role, "ROLE",
          "viewer, operator or admin; or drone or site, which can only publish",
          .check = check_token_role },
        { "drone", OPTION_INTEGER, &invocation.drone_id, "ID",
          "the drone whose telemetry the token may publish", .min = 1, .max = (double)ID_MAX },
        { "sensors", OPTION_TEXT, &invocation.sensors, "ID,ID",
          .help = "the sensors whose readings the token may publish" },
        { "site", OPTION_INTEGER, &invocation.site_id, "N",
          "the number of the site whose MQTT bridge uses the token", .min = 1,
          .max = (double)ID_MAX },
    };
    const struct program_usage usage = {
        "bandada token",
        "Manages tokens. A new token is shown only once. Send it to the API as\n"
        "`Authorization: Bearer TOKEN`, or use it as the broker password for the user NAME.",
        rows,
        COUNT_OF(rows),
        .operand_name = "create NAME | list | revoke NAME",
    };

    return run(usage, actions, &invocation, argc, argv);
}

int command_broker_conf(int argc, char **argv)
{
    static const struct action actions[] = {
        { "settings", .run = print_broker_settings },
        { "rules", .run = print_broker_rules },
        { "passwords", .run = print_broker_passwords },
        { 0 },
    };
    struct invocation invocation = { .settings = settings_defaults() };
    const struct option_row row = SERVER_FOLDER_OPTION(invocation.settings.data);
    const struct program_usage usage = {
        "bandada broker-conf",
        "Prints lines for your own mosquitto's configuration, acl_file or password_file.",
        &row,
        1,
        .operand_name = "settings | rules | passwords",
    };

    return run(usage, actions, &invocation, argc, argv);
}
