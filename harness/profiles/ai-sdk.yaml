name: ai-sdk
title: Vercel's AI SDK 7.1.5, with an OpenAI model
