# Identity features alone.
post: {detail: 0}
