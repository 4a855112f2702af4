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
#include "core/base/text.h"
#include "core/ipc/net.h"

enum { MAX_CLIENTS = 256, MAX_REQUEST_BYTES = 4 << 20, READ_CHUNK = 65536 };

struct client {
    int fd;           /* -1 while this entry is free */
    uint64_t arrival; /* 0 while this entry is free */
    struct buffer request;
    bool is_waiting; /* for ipc_reply */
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

static struct client *find_waiting_client(struct ipc_ticket ticket)
{
    for (size_t i = 0; i < MAX_CLIENTS; i++) {
        struct client *client = &ticket.server->clients[i];
        if (client->arrival == ticket.arrival && client->is_waiting) {
            return client;
        }
    }
    return NULL;
}

static bool has_hung_up(const struct client *client)
{
    char byte;

    return recv(client->fd, &byte, 1, MSG_PEEK) == 0;
}

bool ipc_is_waiting(struct ipc_ticket ticket)
{
    const struct client *client = find_waiting_client(ticket);

    return client && !has_hung_up(client);
}

static void write_reply(struct ipc_server *server, struct client *client)
{
    ssize_t count = send(client->fd, client->reply.data + client->sent,
                         client->reply.length - client->sent, MSG_NOSIGNAL);

    client->sent += count > 0 ? (size_t)count : 0;
    if (count < 0 ? errno != EAGAIN : client->sent == client->reply.length) {
        drop_client(server, client);
    }
}

void ipc_reply(struct ipc_ticket ticket, const char *result, const struct error *err)
{
    struct client *client = find_waiting_client(ticket);

    if (!client) {
        return;
    }
    if (result) {
        buffer_append_format(&client->reply, "{\"result\":%s}", result);
    } else {
        json_t *reply =
            json_pack("{s:o, s:i}", "error", json_from_error(err), "kind", (int)err->kind);
        json_append_text(&client->reply, reply);
        json_decref(reply);
    }
    buffer_append_text(&client->reply, "\n");
    client->is_waiting = false;
    watch(ticket.server, EPOLL_CTL_MOD, client->fd, EPOLLOUT, client);
    write_reply(ticket.server, client);
}

static const struct ipc_command *find_command(const struct ipc_server *server,
                                              const json_t *request, struct error *err)
{
    const char *name = json_text_at(request, "command");

    for (const struct ipc_command *row = server->commands; row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            return row;
        }
    }
    error_set(err, ERROR_INVALID, "unknown_command", "there is no command '%s'", name);
    return NULL;
}

static void dispatch(struct ipc_server *server, struct client *client)
{
    const struct ipc_ticket ticket = { server, client->arrival };
    struct error err = { 0 };
    json_t *request = json_from_text(client->request.data, client->request.length, &err);
    json_t *arguments = json_object_get(request, "arguments");
    const struct ipc_command *command = request ? find_command(server, request, &err) : NULL;

    buffer_free(&client->request);
    client->is_waiting = true;
    watch(server, EPOLL_CTL_MOD, client->fd, EPOLLRDHUP, client);
    if (command && command->begin) {
        command->begin(server->context, arguments, ticket);
    } else {
        json_t *result = command ? command->answer(server->context, arguments, &err) : NULL;
        char *text = result ? json_to_text(result) : NULL;
        ipc_reply(ticket, text, &err);
        free(text);
        json_decref(result);
    }
    json_decref(request);
}

static void read_request(struct ipc_server *server, struct client *client)
{
    char *space = buffer_reserve(&client->request, READ_CHUNK);
    ssize_t count = recv(client->fd, space, READ_CHUNK, 0);

    if (count < 0 && errno == EAGAIN) {
        return;
    }
    buffer_advance(&client->request, count > 0 ? (size_t)count : 0);

    bool is_whole = count > 0 && memchr(space, '\n', (size_t)count);
    /* A caller that has hung up has told its user that the command failed, so the command must not
     * run. */
    if (is_whole && !has_hung_up(client)) {
        dispatch(server, client);
    } else if (is_whole || count <= 0 || client->request.length >= MAX_REQUEST_BYTES) {
        drop_client(server, client);
    }
}

void ipc_serve(struct ipc_server *server)
{
    struct epoll_event events[MAX_CLIENTS];
    int count = epoll_wait(server->epoll, events, MAX_CLIENTS, 0);

    for (int i = 0; i < count; i++) {
        struct client *client = events[i].data.ptr;
        if (!client) {
            accept_client(server);
        } else if (client->is_waiting) {
            drop_client(server, client); /* It is watched only for hanging up. */
        } else if (client->reply.length > 0) {
            write_reply(server, client);
        } else if (client->fd >= 0) {
            read_request(server, client);
        }
    }
}
