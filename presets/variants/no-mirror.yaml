# Features of the picture alone, without its mirror image.
post: {mirror: false}
