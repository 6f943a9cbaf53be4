// Calling the service, and writing the same call for a shell. Paths are relative to the page,
// so a proxy may serve it under a prefix.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let key = "";

export function useKey(newKey) {
  key = newKey;
}

export const hasKey = () => key !== "";

/** GET, or with a body POST, to /v1/`endpoint`. */
export async function call(endpoint, body, signal) {
  const request = { signal, headers: key ? { Authorization: `Bearer ${key}` } : {} };
  if (body) {
    Object.assign(request, { method: "POST", body: JSON.stringify(body) });
    request.headers["Content-Type"] = "application/json";
  }
  const response = await fetch(`v1/${endpoint}`, request).catch(() => {
    throw new ApiError(0, "The service cannot be reached. Check that it is still running.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const unexplained = `The answer, with status ${response.status}, was cut short or is not JSON.`;
  throw new ApiError(response.status, answer?.message ?? unexplained);
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlCommand(endpoint, body) {
  const members = Object.entries(body).map(([name, value]) => `"${name}": ${JSON.stringify(value)}`);
  return [
    `curl ${quoted(new URL(`v1/${endpoint}`, document.baseURI).href)}`,
    ...(key ? ['-H "Authorization: Bearer $API_KEY"'] : []),
    "-H 'Content-Type: application/json'",
    `-d ${quoted(`{\n    ${members.join(",\n    ")}\n  }`)}`,
  ].join(" \\\n  ");
}
