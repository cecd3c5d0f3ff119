# Every block trains. Has no effect on cached blocks.
model: {frozen: 0}
