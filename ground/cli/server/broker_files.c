#include "ground/cli/server/broker_files.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/secret.h"
#include "core/ipc/net.h"
#include "core/mqtt/login.h"
#include "sql/access/tokens.h"

#define PASSWORDS DATA_RUN "/mosquitto.passwords"
#define RULES DATA_RUN "/mosquitto.acl"

const char BROKER_QUEUE_SETTINGS[] = "persistence true\n"
                                     "autosave_interval 30\n"
                                     "queue_qos0_messages true\n"
                                     "# The default silently drops all but 1,000 messages.\n"
                                     "max_queued_messages 1000000\n"
                                     "max_queued_bytes 536870912\n";

static const struct grant {
    enum role role;
    const char *access;
    const char *topic;
} GRANTS[] = {
    { ROLE_VIEWER, "read", "telemetry/#" },
    { ROLE_VIEWER, "read", "mission/+" },
    { ROLE_VIEWER, "read", "fleet/+" },
    { ROLE_VIEWER, "read", "field/+" },
    { ROLE_OPERATOR, "write", "request" },
    { ROLE_OPERATOR, "read", "request/refused" },
    { ROLE_OPERATOR, "write", "command" },
    { ROLE_OPERATOR, "read", "command/refused" },
    { 0 },
};

static void append_stream(struct buffer *text, const char *prefix, const char *kind,
                          const json_t *id)
{
    buffer_append_format(text, "topic write %s/telemetry/mission/+/task/+/%s/%" PRId64 "\n", prefix,
                         kind, (int64_t)json_integer_value(id));
}

static void append_token_rules(struct buffer *text, const char *prefix, const json_t *token)
{
    const json_t *sensors = json_object_get(token, "sensorIds");
    enum role role = role_named(json_text_at(token, "role"));

    buffer_append_format(text, "\nuser %s\n", json_text_at(token, "name"));
    for (const struct grant *grant = GRANTS; grant->topic; grant++) {
        if (role >= grant->role) {
            buffer_append_format(text, "topic %s %s/%s\n", grant->access, prefix, grant->topic);
        }
    }
    if (json_object_get(token, "droneId")) {
        append_stream(text, prefix, "drone", json_object_get(token, "droneId"));
    }
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        append_stream(text, prefix, "sensor", json_array_get(sensors, i));
    }
    if (json_object_get(token, "siteId")) {
        buffer_append_format(text, "topic write %s/telemetry/site/%" PRId64 "/#\n", prefix,
                             json_integer_at(token, "siteId"));
    }
}

void broker_files_append_rules(struct buffer *text, const char *prefix, const char *own_user,
                               const json_t *tokens)
{
    buffer_append_format(text, "user %s\ntopic readwrite %s/#\n", own_user, prefix);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        append_token_rules(text, prefix, json_array_get(tokens, i));
    }
}

void broker_files_append_passwords(struct buffer *text, const json_t *tokens)
{
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        buffer_append_format(text, "%s:%s\n", json_text_at(token, "name"),
                             json_text_at(token, "hash"));
    }
}

bool broker_files_write_access(const struct settings *settings, struct error *err)
{
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, err);
    json_t *tokens = fleet ? tokens_list(fleet, true, err) : NULL;
    struct buffer passwords = { 0 };
    struct buffer rules = { 0 };
    struct secret key;
    bool ok = tokens && secret_file_read(DATA_BROKER_KEY, &key, err);

    if (ok) {
        buffer_append_format(&passwords, MQTT_OWN_USER ":%s\n", secret_hash(key.text).text);
        broker_files_append_passwords(&passwords, tokens);
        broker_files_append_rules(&rules, settings->topic_prefix, MQTT_OWN_USER, tokens);
        ok = file_replace_privately(PASSWORDS, passwords.data, err) &&
             file_replace_privately(RULES, rules.data, err);
    }
    buffer_free(&rules);
    buffer_free(&passwords);
    json_decref(tokens);
    db_close(fleet);
    return ok;
}

static bool append_public_listener(struct buffer *text, const struct settings *settings,
                                   struct error *err)
{
    struct sockaddr_in address;

    if (!net_parse_address(settings->broker_listen, &address, err)) {
        return false;
    }
    buffer_append_format(text, "listener %d %s\n", ntohs(address.sin_port),
                         inet_ntoa(address.sin_addr));
    if (!settings->broker_certificate != !settings->broker_certificate_key) {
        return FAIL(err, ERROR_INVALID, "bad_setting",
                    "set broker-certificate and broker-certificate-key, or neither");
    }
    if (settings->broker_certificate) {
        buffer_append_format(text, "certfile %s\nkeyfile %s\n", settings->broker_certificate,
                             settings->broker_certificate_key);
    }
    return true;
}

bool broker_files_write_all(const struct settings *settings, struct error *err)
{
    struct buffer text = { 0 };

    /* If root starts mosquitto, it changes by default to a user who cannot read the data folder. */
    buffer_append_text(&text, geteuid() == 0 ? "user root\n" : "");
    buffer_append_text(&text, settings->no_auth ? "allow_anonymous true\n"
                                                : "allow_anonymous false\npassword_file " PASSWORDS
                                                  "\nacl_file " RULES "\n");
    buffer_append_format(&text,
                         "set_tcp_nodelay true\n"
                         "connection_messages false\n"
                         "max_packet_size 8388608\n"
                         "persistence_location " BROKER_QUEUE_FOLDER "/\n"
                         "%s"
                         "listener %d 127.0.0.1\n",
                         BROKER_QUEUE_SETTINGS, mqtt_port(settings));

    bool ok = !settings->broker_listen || append_public_listener(&text, settings, err);
    buffer_append_text(&text,
                       access(BROKER_EXTRAS, F_OK) == 0 ? "include_dir " BROKER_EXTRAS "\n" : "");
    ok = ok && file_make_folder(BROKER_QUEUE_FOLDER, err) &&
         secret_file_ensure(DATA_BROKER_KEY, err) &&
         (settings->no_auth || broker_files_write_access(settings, err)) &&
         file_replace(BROKER_CONF, text.data, err);
    buffer_free(&text);
    return ok;
}
