#include "core/ipc/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/ipc/net.h"

enum { READ_CHUNK = 65536 };

const struct ipc_peer IPC_GROUND = { "ground", DATA_GROUND_SOCKET };
const struct ipc_peer IPC_INGEST = { "ingest", DATA_INGEST_SOCKET };
const struct ipc_peer IPC_FIELD = { "field", DATA_FIELD_SOCKET };
const struct ipc_peer IPC_UP = { "up", DATA_UP_SOCKET };

static bool send_request(int fd, const char *command, json_t *arguments)
{
    json_t *request = json_pack("{s:s, s:O*}", "command", command, "arguments", arguments);
    char *text = json_to_text(request);
    char *line = text_format("%s\n", text);
    bool sent = send(fd, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line);

    free(line);
    free(text);
    json_decref(request);
    return sent;
}

static json_t *receive_reply(int fd)
{
    struct buffer text = { 0 };
    ssize_t count;

    do {
        count = recv(fd, buffer_reserve(&text, READ_CHUNK), READ_CHUNK, 0);
        buffer_advance(&text, count > 0 ? (size_t)count : 0);
    } while (count > 0 && text.data[text.length - 1] != '\n');

    json_t *reply = json_loadb(text.data, text.length, 0, NULL);
    buffer_free(&text);
    return reply;
}

static void explain(const struct ipc_peer *peer, json_t *reply, bool connected, struct error *err)
{
    const char *code;
    const char *message;
    int kind;

    if (json_unpack(reply, "{s:{s:s, s:s}, s:i}", "error", "code", &code, "message", &message,
                    "kind", &kind) == 0) {
        error_set(err, (enum error_kind)kind, code, "%s", message);
        return;
    }
    char *unavailable = text_format("%s_unavailable", peer->name);
    error_set(err, ERROR_UNAVAILABLE, unavailable, "bandada-%s %s", peer->name,
              connected ? "did not answer in time" : "is not running");
    free(unavailable);
}

json_t *ipc_call(const struct ipc_peer *peer, const char *command, json_t *arguments,
                 int timeout_ms, struct error *err)
{
    int fd = net_unix_connect(peer->path, timeout_ms, err);
    json_t *reply = NULL;

    if (fd >= 0) {
        reply = send_request(fd, command, arguments) ? receive_reply(fd) : NULL;
        close(fd);
    }
    json_t *result = json_incref(json_object_get(reply, "result"));
    if (!result) {
        explain(peer, reply, fd >= 0, err);
    }
    json_decref(reply);
    return result;
}

/* JSON can carry only UTF-8. Returns NULL for NULL. */
static json_t *repaired_string(const char *text)
{
    if (!text) {
        return NULL;
    }
    char *copy = text_format("%s", text);
    text_repair_utf8(copy, strlen(copy));
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

static json_t *describe_audit(const struct ipc_audit *audit)
{
    return json_pack("{s:o*, s:o*, s:o*, s:o*}", "actor", repaired_string(audit->actor), "address",
                     repaired_string(audit->address), "action", repaired_string(audit->action),
                     "detail", repaired_string(audit->detail));
}

json_t *ipc_command_flight(const char *command, int64_t mission_id, int64_t drone_id,
                           const struct ipc_audit *audit, struct error *err)
{
    enum { TIMEOUT_MS = 5000 };
    json_t *arguments = json_pack(
        "{s:s, s:o*, s:o*, s:b, s:o*}", "command", command, "missionId",
        json_integer_unless_zero(mission_id), "droneId", json_integer_unless_zero(drone_id), "all",
        !mission_id && !drone_id, "audit", audit ? describe_audit(audit) : NULL);
    json_t *answer = ipc_call(&IPC_GROUND, "command", arguments, TIMEOUT_MS, err);

    json_decref(arguments);
    return answer;
}

bool ipc_reload_broker(struct error *err)
{
    enum { TIMEOUT_MS = 10000 };
    int fd = net_unix_connect(IPC_UP.path, TIMEOUT_MS, err);

    return fd < 0 || (close(fd) == 0 &&
                      json_discard(ipc_call(&IPC_UP, "reload_broker", NULL, TIMEOUT_MS, err)));
}
