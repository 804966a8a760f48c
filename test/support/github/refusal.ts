/** An answer that GitHub would give, as opposed to a crash of the fake. */
export class Refusal extends Error {
  constructor(status, message, details = {}) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

export function refuse(status, message, details = {}) {
  throw new Refusal(status, message, details);
}

export function notFound() {
  return refuse(404, "Not Found");
}

export function validationFailed(resource, message) {
  return refuse(422, "Validation Failed", { errors: [{ resource, code: "custom", message }] });
}

export const BODY_LIMIT = 65_536;
export const BODY_TOO_LONG = `Body is too long (maximum is ${BODY_LIMIT} characters)`;

export function checkBodyLength(resource, body) {
  if (body?.length > BODY_LIMIT) validationFailed(resource, BODY_TOO_LONG);
}
