# No frozen expert.
experts: {joined: []}
