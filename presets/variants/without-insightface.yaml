# Leave w600k_mbf out.
experts: {joined: [siglip2]}
