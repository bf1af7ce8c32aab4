import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

function answer(response, request, block) {
  const calling = block.type === 'tool_use';
  const stop = { stop_reason: calling ? 'tool_use' : 'end_turn', stop_sequence: null };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: request.model, usage };
  response.writeHead(200, { 'content-type': request.stream ? 'text/event-stream' : 'application/json' });
  if (!request.stream) return response.end(JSON.stringify({ ...message, ...stop, content: [block] }));
  const [opening, delta] = calling
    ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
    : [{ text: '' }, { type: 'text_delta', text: block.text }];
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...opening } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: stop, usage },
    { type: 'message_stop' },
  ];
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

/**
 * A Messages API on loopback that plays a script. A step is a tool call, `{ name, input }`, or a function to run while
 * the session waits. `results` fills with what the client answers, `requests` with what it sends for a turn, and `failure` holds what a function threw.
 */
export async function startMock(script) {
  const leadSteps = [...script];
  const unanswered = new Set();
  const lastWords = () => `finished-${randomUUID().slice(0, 8)}`;
  const mock = {
    results: [],
    requests: [],
    /** The script of each teammate, by a text in its first message. */
    teammates: {},
    lastWords: lastWords(),
    /** Gives the model its next turn. */
    play(more) {
      leadSteps.push(...more);
      mock.lastWords = lastWords();
    },
  };

  async function nextBlock(request) {
    const teammate = Object.keys(mock.teammates).find((prompt) => JSON.stringify(request.messages[0]).includes(prompt));
    const steps = teammate ? mock.teammates[teammate] : leadSteps;
    while (typeof steps[0] === 'function') await steps.shift()(mock);
    if (steps.length === 0) return { type: 'text', text: teammate ? 'done' : mock.lastWords };
    const id = `toolu_${randomUUID().replaceAll('-', '')}`;
    unanswered.add(id);
    return { type: 'tool_use', id, ...steps.shift() };
  }

  async function handle(incoming, response) {
    if (incoming.method !== 'POST' || incoming.url.split('?')[0] !== '/v1/messages')
      return response.writeHead(404).end();
    const request = await json(incoming);
    for (const { tool_use_id: id, content = '', is_error } of request.messages.flatMap((message) => message.content)) {
      const text = () => (typeof content === 'string' ? content : content.map((part) => part.text).join('\n'));
      if (unanswered.delete(id)) mock.results.push({ text: text(), isError: is_error === true });
    }
    // Side requests, such as for a title, offer no tools and must not use up steps.
    const main = request.tools?.some(({ name }) => /^(TaskCreate|TodoWrite|Write)$/.test(name));
    if (main) mock.requests.push(JSON.stringify(request));
    answer(response, request, main ? await nextBlock(request) : { type: 'text', text: 'ok' });
  }

  const server = http.createServer((incoming, response) =>
    handle(incoming, response).catch((error) => {
      mock.failure ??= error;
      response.destroy();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(mock, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}
