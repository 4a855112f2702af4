#include "core/ipc/server.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/net.h"
#include "core/base/text.h"

enum { MAX_CLIENTS = 64, MAX_REQUEST_BYTES = 4 << 20, READ_CHUNK = 65536 };

struct client {
    int fd;           /* -1 while this entry is free */
    uint64_t arrival; /* 0 while this entry is free */
    struct buffer request;
    struct buffer reply;
    size_t sent;
};

struct ipc_server {
    char *path;
    int listener;
    int epoll;
    const struct ipc_command *commands;
    void *context;
    uint64_t arrivals;
    struct client clients[MAX_CLIENTS];
};

static void watch(struct ipc_server *server, int operation, int fd, uint32_t events,
                  struct client *client)
{
    struct epoll_event event = { .events = events, .data.ptr = client };

    epoll_ctl(server->epoll, operation, fd, &event);
}

struct ipc_server *ipc_listen(const char *path, const struct ipc_command *commands, void *context,
                              struct error *err)
{
    int listener = net_unix_listen(path, err);
    if (listener < 0) {
        return NULL;
    }
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) {
        error_set_errno(err, "cannot watch %s", path);
        close(listener);
        return NULL;
    }

    struct ipc_server *server = memory_new(1, sizeof *server);
    server->path = text_format("%s", path);
    server->listener = listener;
    server->epoll = epoll;
    server->commands = commands;
    server->context = context;
    for (size_t i = 0; i < MAX_CLIENTS; i++) {
        server->clients[i].fd = -1;
    }
    fcntl(listener, F_SETFL, O_NONBLOCK);
    watch(server, EPOLL_CTL_ADD, listener, EPOLLIN, NULL);
    return server;
}

static void drop_client(struct ipc_server *server, struct client *client)
{
    if (client->fd >= 0) {
        /* Closing is not enough while a forked child still holds a copy. */
        watch(server, EPOLL_CTL_DEL, client->fd, 0, NULL);
        close(client->fd);
    }
    buffer_free(&client->request);
    buffer_free(&client->reply);
    *client = (struct client){ .fd = -1 };
}

void ipc_close(struct ipc_server *server)
{
    if (!server) {
        return;
    }
    for (size_t i = 0; i < MAX_CLIENTS; i++) {
        drop_client(server, &server->clients[i]);
    }
    close(server->epoll);
    close(server->listener);
    unlink(server->path);
    free(server->path);
    free(server);
}

int ipc_fd(const struct ipc_server *server)
{
    return server->epoll;
}

/* If the table of clients is full, the client that connected first is dropped. */
static void accept_client(struct ipc_server *server)
{
    int fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        return;
    }
    struct client *entry = &server->clients[0];
    for (size_t i = 1; i < MAX_CLIENTS; i++) {
        if (server->clients[i].arrival < entry->arrival) {
            entry = &server->clients[i];
        }
    }
    drop_client(server, entry);
    entry->fd = fd;
    entry->arrival = ++server->arrivals;
    watch(server, EPOLL_CTL_ADD, fd, EPOLLIN, entry);
}

static json_t *dispatch(struct ipc_server *server, json_t *request, struct error *err)
{
    const char *name = json_string_value(json_object_get(request, "command"));

    for (const struct ipc_command *row = server->commands; name && row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            return row->answer(server->context, json_object_get(request, "arguments"), err);
        }
    }
    error_set(err, ERROR_INVALID, "unknown_command", "there is no command '%s'", name ? name : "");
    return NULL;
}

static void compose_reply(struct ipc_server *server, struct client *client)
{
    struct error err = { 0 };
    json_t *request = json_from_text(client->request.data, client->request.length, &err);
    json_t *result = request ? dispatch(server, request, &err) : NULL;
    json_t *reply =
        result ? json_pack("{s:o}", "result", result)
               : json_pack("{s:o, s:i}", "error", json_from_error(&err), "kind", (int)err.kind);
    char *text = json_to_text(reply);

    buffer_append_text(&client->reply, text);
    buffer_append_text(&client->reply, "\n");
    free(text);
    json_decref(reply);
    json_decref(request);
}

/* read_request and write_reply return whether the connection stays open. */
static bool read_request(struct ipc_server *server, struct client *client)
{
    char *space = buffer_reserve(&client->request, READ_CHUNK);
    ssize_t count = recv(client->fd, space, READ_CHUNK, 0);

    if (count <= 0) {
        return count < 0 && errno == EAGAIN;
    }
    buffer_advance(&client->request, (size_t)count);
    if (!memchr(space, '\n', (size_t)count)) {
        return client->request.length < MAX_REQUEST_BYTES;
    }
    /* A caller that has hung up has told its user that the command failed, so the command must not
     * run. */
    char byte;
    if (recv(client->fd, &byte, 1, MSG_PEEK) == 0) {
        return false;
    }
    compose_reply(server, client);
    watch(server, EPOLL_CTL_MOD, client->fd, EPOLLOUT, client);
    return true;
}

static bool write_reply(struct client *client)
{
    ssize_t count = send(client->fd, client->reply.data + client->sent,
                         client->reply.length - client->sent, MSG_NOSIGNAL);

    if (count < 0) {
        return errno == EAGAIN;
    }
    client->sent += (size_t)count;
    return client->sent < client->reply.length;
}

void ipc_serve(struct ipc_server *server)
{
    struct epoll_event events[MAX_CLIENTS];
    int count = epoll_wait(server->epoll, events, MAX_CLIENTS, 0);

    for (int i = 0; i < count; i++) {
        struct client *client = events[i].data.ptr;
        if (!client) {
            accept_client(server);
            continue;
        }
        bool stays_open = client->reply.length > 0 || read_request(server, client);
        if (stays_open && client->reply.length > 0) {
            stays_open = write_reply(client);
        }
        if (!stays_open) {
            drop_client(server, client);
        }
    }
}
