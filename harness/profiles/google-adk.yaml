name: google-adk
title: Google's Agent Development Kit 2.17.1
newest: "2025-11-25"
