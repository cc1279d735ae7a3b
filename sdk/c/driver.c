/* A whole driver with no SDK. Each client reads a counter, and later writes it back increased.
 *
 * gainsay writes its requests without white space, and always spells a string the same way. So a driver this small can
 * find what it needs by searching, and keep names as JSON. A larger one should use a JSON library. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"

enum { MOST_CLIENTS = 8 };

static struct client {
    char *name; /* as JSON, with its quotes */
    enum { READING, WRITING, DONE } stage;
    int seen;
} clients[MOST_CLIENTS];
static int client_count, amount;
static struct counter counter;
static FILE *replies;

/* What follows `key` in the request. */
static const char *after(const char *request, const char *key, const char *otherwise) {
    const char *found = strstr(request, key);
    return found ? found + strlen(key) : otherwise;
}

static size_t string_length(const char *json) {
    size_t length = 1;
    while (json[length] != '"') length += json[length] == '\\' ? 2 : 1;
    return length + 1;
}

/* Every reply has the state, and the moves that are enabled now. */
static void finish_reply(void) {
    const char *comma = "";
    fprintf(replies, "\"state\":{\"count\":%d},\"moves\":[", counter_load(&counter));
    for (int i = 0; i < client_count; i++) {
        if (clients[i].stage == DONE) continue;
        fprintf(replies, "%s[\"Run\",%s]", comma, clients[i].name);
        comma = ",";
    }
    fprintf(replies, "]}\n");
}

static void reset(const char *request) {
    while (client_count > 0) free(clients[--client_count].name);
    for (const char *name = after(request, "\"Clients\":[", ""); *name == '"';) {
        if (client_count == MOST_CLIENTS) {
            fprintf(replies, "{\"error\":\"there are too many clients\"}\n");
            return;
        }
        size_t length = string_length(name);
        clients[client_count++] = (struct client){strndup(name, length), READING, 0};
        name += length + (name[length] == ',');
    }
    counter = (struct counter){0, atoi(after(request, "\"Limit\":", "0"))};
    amount = atoi(after(request, "\"amount\":", "1"));
    fprintf(replies, "{\"declares\":{\"knobs\":{\"amount\":[1,2]}},");
    finish_reply();
}

/* gainsay sends only a move that was offered, so the client is there. */
static void step(const char *request) {
    const char *name = after(request, "[\"Run\",", "");
    struct client *client = clients;
    while (strncmp(client->name, name, string_length(name)) != 0) client++;

    int line;
    if (client->stage++ == READING) {
        client->seen = counter_load(&counter);
        fprintf(replies, "{\"events\":[{\"action\":\"Read\",\"args\":[%s]}],", client->name);
    } else if ((line = counter_store(&counter, client->seen + amount)) == 0) {
        fprintf(replies, "{\"events\":[{\"action\":\"Write\",\"args\":[%s]}],", client->name);
    } else {
        fprintf(replies, "{\"failure\":{\"kind\":\"limit\",\"message\":\"over the limit\",");
        fprintf(replies, "\"file\":\"counter.h\",\"line\":%d},", line);
    }
    finish_reply();
}

int main(void) {
    const char *requests_path = getenv("GAINSAY_REQUESTS"), *replies_path = getenv("GAINSAY_REPLIES");
    FILE *requests = requests_path ? fopen(requests_path, "r") : NULL;
    replies = replies_path ? fopen(replies_path, "w") : NULL;
    if (!requests || !replies) {
        fprintf(stderr, "a driver must be started by gainsay\n");
        return 1;
    }
    char *request = NULL;
    for (size_t size = 0; getline(&request, &size, requests) > 0; fflush(replies)) {
        (strstr(request, "\"op\":\"reset\"") ? reset : step)(request);
    }
    free(request);
    return 0;
}
